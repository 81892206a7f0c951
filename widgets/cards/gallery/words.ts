import { phrases } from "../kit/language.ts";

export const words = phrases({
  images: ["Images", "Gambar", "Imágenes", "图片"],
  history: ["Your images", "Gambar Anda", "Tus imágenes", "你的图片"],
  noHistory: ["No images found", "Tidak ada gambar", "No se encontraron imágenes", "没有找到图片"],
  older: ["Show older images", "Tampilkan gambar lama", "Ver imágenes anteriores", "显示更早的图片"],
  olderMessage: [
    "Show me the next page of those images.",
    "Tampilkan halaman berikutnya dari gambar-gambar itu.",
    "Muéstrame la siguiente página de esas imágenes.",
    "请显示这些图片的下一页。",
  ],
  image: ["Image {n}", "Gambar {n}", "Imagen {n}", "第 {n} 张"],
  deleted: ["Deleted", "Dihapus", "Eliminada", "已删除"],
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
