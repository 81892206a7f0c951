/** Studio's names for a draft's fields and settings, in words. */
import { type Phrase, phrases, sayTerm } from "../kit/language.ts";
import { spelledOut } from "../kit/plain.ts";
import { words } from "./words.ts";

const TIME_LIMIT: Phrase = ["time limit", "batas waktu", "tiempo límite", "时限"];
const FRAMES: Phrase = ["Frames", "Bingkai", "Marcos", "相框"];

/** By each part of a path such as `settings.capture.captureCount`. */
const names = phrases({
  title: ["Title", "Judul", "Título", "名称"],
  slug: words.link,
  cta: words.button,
  headline: words.headline,
  subtext: ["Subtitle", "Subjudul", "Subtítulo", "副标题"],
  language: ["Language", "Bahasa", "Idioma", "语言"],
  captureMode: ["Capture mode", "Mode pemotretan", "Modo de captura", "拍摄模式"],
  palette: words.colors,
  primaryColor: ["Main colour", "Warna utama", "Color principal", "主色"],
  secondaryColor: ["Second colour", "Warna kedua", "Color secundario", "辅色"],
  backgroundColor: ["Background colour", "Warna latar", "Color de fondo", "背景色"],
  frames: FRAMES,
  frameIds: FRAMES,
  filters: words.filters,
  filterIds: words.filters,
  aiEffect: words.effect,
  aiEffectId: words.effect,

  welcome: ["Welcome", "Sambutan", "Bienvenida", "欢迎页"],
  capture: ["Capture", "Pemotretan", "Captura", "拍摄"],
  retake: ["Retakes", "Foto ulang", "Repeticiones", "重拍"],
  select: ["Photo choice", "Pilih foto", "Elección de fotos", "选照片"],
  frame: ["Frame choice", "Pilih bingkai", "Elección de marco", "选相框"],
  filter: ["Filter choice", "Pilih filter", "Elección de filtro", "选滤镜"],
  checkout: ["Checkout", "Pesanan", "Pedido", "结账"],
  payment: ["Payment", "Pembayaran", "Pago", "支付"],
  result: ["Result", "Hasil", "Resultado", "结果页"],

  startWithPayment: ["pay first", "bayar dulu", "pagar primero", "先付款"],
  captureCount: ["number of photos", "jumlah foto", "número de fotos", "照片数量"],
  captureCountdown: ["countdown", "hitung mundur", "cuenta atrás", "倒计时"],
  prepTimeout: ["time to get ready", "waktu bersiap", "tiempo de preparación", "准备时间"],
  selfPhotoDuration: ["self-photo time", "durasi swafoto", "tiempo de autofoto", "自拍时长"],
  gifEnabled: ["GIF", "GIF", "GIF", "GIF"],
  gifSpeed: ["GIF speed", "kecepatan GIF", "velocidad del GIF", "GIF 速度"],
  recordingEnabled: ["video", "video", "vídeo", "录像"],
  recordingSpeed: ["video speed", "kecepatan video", "velocidad del vídeo", "录像速度"],
  maxRetakeCount: ["most retakes", "batas foto ulang", "máximo de repeticiones", "重拍上限"],
  maxRetakeSession: ["most in a session", "batas per sesi", "máximo por sesión", "每场上限"],
  displayFrameTitle: ["frame names", "nama bingkai", "nombres de los marcos", "相框名称"],
  useLivePreview: ["live preview", "pratinjau langsung", "vista en directo", "实时预览"],
  applyAfterCapture: ["apply afterwards", "terapkan sesudahnya", "aplicar después", "拍后应用"],
  promoEnabled: ["promo codes", "kode promo", "códigos promocionales", "优惠码"],
  askUserConsent: ["ask for consent", "minta persetujuan", "pedir consentimiento", "征求同意"],
  emailEnabled: ["email", "email", "correo", "邮件"],
  reprintEnabled: ["reprints", "cetak ulang", "reimpresiones", "加印"],
  reprintTimeout: ["time to reprint", "waktu cetak ulang", "tiempo para reimprimir", "加印时限"],
  captureTimeout: TIME_LIMIT,
  retakeTimeout: TIME_LIMIT,
  selectionTimeout: TIME_LIMIT,
  checkoutTimeout: TIME_LIMIT,
  paymentTimeout: TIME_LIMIT,
  resultTimeout: TIME_LIMIT,
});

const values = phrases({
  true: ["on", "aktif", "sí", "开"],
  false: ["off", "nonaktif", "no", "关"],
  "-1": ["unlimited", "tanpa batas", "sin límite", "不限"],
});

export function fieldName(path: string): string {
  const [name = "", ...within] = path.replace(/^(settings|palette)\.|\.enabled$/g, "").split(".")
    .map((part) => Object.hasOwn(names, part) ? sayTerm(names, part) : spelledOut(part));
  return within.length > 0 ? `${name} (${within.join(", ")})` : name;
}

/** One of Studio's summaries, such as `capture.captureCount=4`. A value that is an id is left out. */
export function editInWords(summary: string): string {
  const [path = "", value = ""] = summary.split("=");
  return /^(true|false|-?\d{1,6})$/.test(value)
    ? `${fieldName(path)}: ${sayTerm(values, value)}`
    : fieldName(path);
}
