import { phrases } from "../kit/language.ts";

export const words = phrases({
  heading: [
    "Revenue, whole account",
    "Pendapatan, seluruh akun",
    "Ingresos de la cuenta",
    "整个账户的收入",
  ],
  allTime: ["All time", "Sepanjang waktu", "Todo el historial", "全部时间"],
  notAllTime: [
    "Does not match Studio's lifetime total",
    "Tidak sama dengan total keseluruhan di Studio",
    "No coincide con el total histórico de Studio",
    "与 Studio 的累计总额不一致",
  ],
  since: ["Since {from}", "Sejak {from}", "Desde el {from}", "{from}起"],
  until: ["Until {to}", "Hingga {to}", "Hasta el {to}", "截至{to}"],
  none: ["No revenue recorded", "Belum ada pendapatan tercatat", "Sin ingresos registrados", "没有收入记录"],
  notReported: ["Not reported", "Tidak dilaporkan", "Sin datos", "未提供"],
  noActivity: ["No activity", "Tidak ada aktivitas", "Sin actividad", "无交易"],
  gap: [
    "A long stretch with no activity",
    "Jeda panjang tanpa aktivitas",
    "Un largo periodo sin actividad",
    "长时间无交易",
  ],
  currency: ["Currency", "Mata uang", "Moneda", "币种"],
  byPeriod: ["Revenue by period", "Pendapatan per periode", "Ingresos por periodo", "各期收入"],
  earlier: ["Earlier", "Sebelumnya", "Antes", "更早"],
  later: ["Later", "Berikutnya", "Después", "更晚"],
  total: ["Total", "Total", "Total", "合计"],
  revenue: ["Revenue", "Pendapatan", "Ingresos", "收入"],
  gatewayRevenue: ["Gateway", "Gateway", "Pasarela", "在线支付"],
  cashVoucherRevenue: ["Cash voucher", "Voucer tunai", "Vale de efectivo", "现金券"],
  discountVoucherRevenue: ["Discount voucher", "Voucer diskon", "Vale de descuento", "折扣券"],
  aiEffectRevenue: [
    "AI effects (separate)",
    "Efek AI (terpisah)",
    "Efectos de IA (aparte)",
    "AI 特效（另计）",
  ],
  paidSessions: ["Paid sessions", "Sesi berbayar", "Sesiones pagadas", "付费场次"],
});
