import { phrases } from "../kit/language.ts";

export const words = phrases({
  images: ["Images", "Gambar", "Imágenes", "图片"],
  history: ["Your images", "Gambar Anda", "Tus imágenes", "你的图片"],
  noHistory: ["No images found", "Tidak ada gambar", "No se encontraron imágenes", "没有找到图片"],
  image: ["Image {n}", "Gambar {n}", "Imagen {n}", "第 {n} 张"],
  ready: ["{n} of {total} ready", "{n} dari {total} siap", "{n} de {total} listas", "已完成 {n}/{total}"],
  partial: ["Partly done", "Sebagian selesai", "Incompleto", "部分完成"],
  notMade: ["Not made", "Tidak dibuat", "No se creó", "未生成"],
  maybeMade: ["May have been made", "Mungkin sudah dibuat", "Puede haberse creado", "可能已生成"],
  expired: ["The link has expired", "Tautan sudah kedaluwarsa", "El enlace ha caducado", "链接已过期"],
  enlarge: ["Enlarge image {n}", "Perbesar gambar {n}", "Ampliar la imagen {n}", "放大第 {n} 张"],
  all: ["All images", "Semua gambar", "Todas las imágenes", "全部图片"],
  previous: ["Previous image", "Gambar sebelumnya", "Imagen anterior", "上一张"],
  next: ["Next image", "Gambar berikutnya", "Imagen siguiente", "下一张"],
  open: ["Open", "Buka", "Abrir", "打开"],
  edit: ["Edit this one", "Edit yang ini", "Editar esta", "编辑这张"],
  editMessage: [
    "I want to edit image {id}. Ask me what to change.",
    "Saya ingin mengedit gambar {id}. Tanyakan apa yang perlu diubah.",
    "Quiero editar la imagen {id}. Pregúntame qué cambiar.",
    "我想编辑图片 {id}，请先问我要改什么。",
  ],
  model: ["Model", "Model", "Modelo", "模型"],
  size: ["Size", "Ukuran", "Tamaño", "尺寸"],
  savedTo: ["Saved to", "Disimpan di", "Guardada en", "保存位置"],
  linkUntil: ["Link works until", "Tautan berlaku hingga", "Enlace válido hasta", "链接有效期至"],
});
