import { phrases } from "../kit/language.ts";

export const words = phrases({
  animating: ["Animating", "Menganimasikan", "Animando", "正在制作动画"],
  inQueue: ["Waiting for its turn", "Menunggu giliran", "Esperando su turno", "正在排队"],
  direction: ["Direction", "Arah", "Dirección", "方向"],
  directions: ["Directions", "Arah", "Direcciones", "方向"],
  allDirections: ["all {n} directions", "semua {n} arah", "las {n} direcciones", "全部 {n} 个方向"],
  animation: ["Animation", "Animasi", "Animación", "动画"],
  still: ["Still", "Diam", "Estático", "静止"],
  play: ["Play", "Putar", "Reproducir", "播放"],
  pause: ["Pause", "Jeda", "Pausar", "暂停"],
  missing: ["Missing", "Belum ada", "Falta", "缺少"],
  pick: [
    "Pick the ones to keep. Each becomes an object of its own.",
    "Pilih yang ingin disimpan. Masing-masing menjadi objek tersendiri.",
    "Elige los que quieras conservar. Cada uno será un objeto aparte.",
    "挑选要保留的候选图，每张都会成为独立的物件。",
  ],
  candidate: ["Candidate {n}", "Kandidat {n}", "Candidato {n}", "候选 {n}"],
  keep: ["Keep selected ({n})", "Simpan pilihan ({n})", "Conservar ({n})", "保留所选（{n}）"],
  unanswered: [
    "No answer came. It is safe to try again: none is ever kept twice.",
    "Tidak ada jawaban. Aman untuk mencoba lagi: tidak ada yang tersimpan dua kali.",
    "No hubo respuesta. Puedes reintentarlo: ninguno se conserva dos veces.",
    "没有收到回复。可以放心重试，不会重复保留。",
  ],
  kept: ["Kept", "Disimpan", "Conservado", "已保留"],
  keepMessage: [
    "Keep the candidates with indices {indices} of object {id}.",
    "Simpan kandidat berindeks {indices} dari objek {id}.",
    "Conserva los candidatos con índices {indices} del objeto {id}.",
    "请保留物件 {id} 中索引为 {indices} 的候选图。",
  ],
});

/** In the order of a compass laid out on three rows. */
export const compass = phrases({
  "north-west": ["North-west", "Barat laut", "Noroeste", "西北"],
  north: ["North", "Utara", "Norte", "北"],
  "north-east": ["North-east", "Timur laut", "Noreste", "东北"],
  west: ["West", "Barat", "Oeste", "西"],
  east: ["East", "Timur", "Este", "东"],
  "south-west": ["South-west", "Barat daya", "Suroeste", "西南"],
  south: ["South", "Selatan", "Sur", "南"],
  "south-east": ["South-east", "Tenggara", "Sureste", "东南"],
});
