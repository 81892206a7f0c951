import { phrases } from "./language.ts";

export const common = phrases({
  waiting: ["Waiting for the result", "Menunggu hasil", "Esperando el resultado", "正在等待结果"],
  queued: ["Queued", "Dalam antrean", "En cola", "排队中"],
  working: ["Working", "Diproses", "En curso", "进行中"],
  done: ["Done", "Selesai", "Listo", "已完成"],
  created: ["Created", "Dibuat", "Creado", "已创建"],
  failed: ["That did not work", "Tidak berhasil", "No ha funcionado", "未能完成"],
  unknown: ["The outcome is not known", "Hasilnya belum diketahui", "No se conoce el resultado", "结果未知"],
  unknownHint: [
    "It may have gone through. Check before you try again.",
    "Mungkin sudah berhasil. Periksa dulu sebelum mencoba lagi.",
    "Puede que se haya completado. Compruébalo antes de repetirlo.",
    "操作可能已经完成，请先确认再重试。",
  ],
  untracked: ["No longer tracked", "Tidak lagi dipantau", "Ya no tiene seguimiento", "已不再跟踪"],
  seeChat: [
    "The details are in the conversation.",
    "Rinciannya ada di percakapan.",
    "Los detalles están en la conversación.",
    "详情请见对话。",
  ],
  stillWorking: [
    "Still working when last checked. Ask in the conversation for an update.",
    "Masih diproses saat terakhir diperiksa. Tanyakan kabarnya di percakapan.",
    "Seguía en curso en la última consulta. Pide novedades en la conversación.",
    "上次查看时仍在进行。可在对话中询问最新进度。",
  ],
  checkAgain: ["Check again", "Periksa lagi", "Volver a consultar", "再次查看"],
  brokenImage: [
    "The image could not be loaded.",
    "Gambar tidak dapat dimuat.",
    "No se pudo cargar la imagen.",
    "图片无法加载。",
  ],
  copyLink: [
    "Copy this link into your browser:",
    "Salin tautan ini ke peramban Anda:",
    "Copia este enlace en tu navegador:",
    "请将此链接复制到浏览器：",
  ],
  copyMessage: [
    "Send this in the conversation:",
    "Kirim ini di percakapan:",
    "Envía esto en la conversación:",
    "请在对话中发送：",
  ],
  dashboard: ["Open in dashboard", "Buka di dasbor", "Abrir en el panel", "在控制台中打开"],
  estimate: ["Estimate only", "Hanya perkiraan", "Solo una estimación", "仅为估算"],
  estimatedCost: ["Estimated cost", "Perkiraan biaya", "Coste estimado", "预计费用"],
});
