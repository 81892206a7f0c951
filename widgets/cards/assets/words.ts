import { phrases } from "../kit/language.ts";

export const words = phrases({
  assets: ["Your assets", "Aset Anda", "Tus recursos", "你的素材"],
  drawing: ["Drawing", "Menggambar", "Dibujando", "正在绘制"],
  background: ["Background", "Latar", "Fondo", "背景"],
  new: ["New", "Baru", "Nuevo", "新增"],
  changed: ["Changed", "Berubah", "Con cambios", "有改动"],
  current: ["Up to date", "Sudah mutakhir", "Al día", "已是最新"],
  images: ["Cost in images", "Biaya dalam gambar", "Coste en imágenes", "消耗图片数"],
  savedTo: ["Saved to", "Disimpan di", "Guardado en", "保存位置"],
  shownLayers: ["Layers shown", "Lapisan yang tampil", "Capas visibles", "显示的图层"],
});

/** By the `kind` of an asset or a result. */
export const kindNames = phrases({
  image: ["Image", "Gambar", "Imagen", "图片"],
  character: ["Character", "Karakter", "Personaje", "角色"],
  object: ["Object", "Objek", "Objeto", "物件"],
  tileset: ["Tileset", "Set ubin", "Conjunto de teselas", "图块集"],
  pixel_image: ["Pixel art", "Seni piksel", "Arte de píxeles", "像素画"],
  font: ["Font", "Fon", "Fuente", "字体"],
  portrait: ["Portrait", "Potret", "Retrato", "肖像"],
  upload: ["Upload", "Unggahan", "Archivo subido", "上传的图片"],
  layer: ["Layers", "Lapisan", "Capas", "图层"],
  layers: ["Layers", "Lapisan", "Capas", "图层"],
  pack: ["Pack", "Paket", "Paquete", "素材包"],
});
