/** Made-up help pages. Those about Studio's own plans all name a price in "Rp", so that a leak shows. */

export interface DocsPage {
  slug: string | string[];
  title: string;
  href: string;
  keywords?: string;
  content?: string;
}

type Wording = [title: string, keywords?: string, content?: string];

const PAGES: Record<string, Record<"en" | "id", Wording>> = {
  "getting-started/install": {
    en: [
      "Install the booth app",
      "download setup windows",
      "Download the app on the booth computer, sign in and choose a booth. Run one test session before opening.",
    ],
    id: [
      "Memasang aplikasi booth",
      "unduh instalasi windows",
      "Unduh aplikasi di komputer booth, masuk, lalu pilih booth. Jalankan satu sesi uji sebelum buka.",
    ],
  },
  "getting-started/first-session-no-install": {
    en: [
      "Your first session in a browser",
      "trial webcam",
      "Open your booth's link and allow the webcam. After the trial, the Pro plan costs Rp 499.000 a month.",
    ],
    id: [
      "Sesi pertama di browser",
      "uji coba webcam",
      "Buka tautan booth dan izinkan webcam. Setelah uji coba, paket Pro seharga Rp 499.000 per bulan.",
    ],
  },
  "getting-started/contact-support": {
    en: [
      "Contact support",
      "help chat",
      "Write to support from the dashboard. Include the booth's name, the app version and the time of the problem.",
    ],
    id: [
      "Menghubungi dukungan",
      "bantuan chat",
      "Hubungi dukungan dari dasbor. Sertakan nama booth, versi aplikasi, dan waktu kejadian.",
    ],
  },
  "hardware/printers": {
    en: [
      "Printers",
      "ribbon paper dye-sublimation",
      "A dye-sublimation printer suits a booth best, because its prints come out dry. Install the maker's driver first, then choose the printer in the app's device settings. Use 4x6 media, and turn on the two-inch cut for strips. Put the printer on a level surface with room behind it, since each sheet travels in and out four times. Keep spare media sealed and away from heat, and always replace the ribbon and the roll together. Before an event, print a test sheet and look at its edges and colours. Empty the scrap box every day. To clear a paper jam, switch the printer off, open the front, pull the sheet out gently and trim the roll straight.",
    ],
    id: [
      "Printer",
      "pita kertas cetak",
      "Pasang driver, lalu pilih printer di pengaturan perangkat. Ganti pita dan kertas bersamaan. Jika kertas macet, matikan printer dan tarik lembarnya perlahan.",
    ],
  },
  "hardware/cameras": {
    en: [
      "Cameras",
      "dslr mirrorless webcam usb",
      "Connect the camera by USB and give it mains power. Turn off its sleep timer and use manual exposure for even photos.",
    ],
    id: [
      "Kamera",
      "dslr mirrorless webcam usb",
      "Sambungkan kamera lewat USB dan gunakan adaptor listrik. Matikan mode tidur dan pakai eksposur manual.",
    ],
  },
  "hardware/lighting": {
    en: [
      "Lighting",
      undefined,
      "Place one soft light just above the camera. Keep windows out of the background.",
    ],
    id: [
      "Pencahayaan",
      undefined,
      "Letakkan satu lampu lembut tepat di atas kamera. Hindari jendela di latar belakang.",
    ],
  },
  "design/frames": {
    en: [
      "Frames",
      "template layout strip overlay",
      "A frame is the artwork around the photos. Upload a PNG with transparent windows, or describe one and have it drawn.",
    ],
    id: [
      "Bingkai",
      "templat tata letak strip",
      "Bingkai adalah hiasan di sekitar foto. Unggah PNG berjendela transparan, atau jelaskan desainnya untuk digambar.",
    ],
  },
  "design/filters": {
    en: [
      "Filters",
      "colour lut preset",
      "Filters change the colour of guests' photos. Small adjustments keep skin natural. LUT files are uploaded in the dashboard.",
    ],
    id: [
      "Filter",
      "warna lut preset",
      "Filter mengubah warna foto tamu. Perubahan kecil menjaga warna kulit. Berkas LUT diunggah di dasbor.",
    ],
  },
  "payments/guest-payments": {
    en: [
      "What guests pay",
      "qris price package",
      "Set a price for each package. Guests scan a QRIS code, and the payment reaches your wallet less the gateway fee.",
    ],
    id: [
      "Pembayaran tamu",
      "qris harga paket",
      "Tentukan harga tiap paket. Tamu memindai QRIS, lalu dana masuk ke dompet setelah dipotong biaya.",
    ],
  },
  "payments/vouchers": {
    en: [
      "Vouchers",
      "cash discount promo code",
      "Give a cash voucher to a guest who pays at the counter. Voucher income counts as revenue but never enters the wallet.",
    ],
    id: [
      "Voucher",
      "tunai diskon kode promo",
      "Berikan voucher tunai kepada tamu yang membayar di kasir. Pendapatan voucher tidak masuk ke dompet.",
    ],
  },
  "payments/withdrawals": {
    en: [
      "Withdrawals",
      "payout bank wallet",
      "Add a bank account in the dashboard, then request a withdrawal from the wallet page.",
    ],
    id: [
      "Penarikan dana",
      "pencairan bank dompet",
      "Tambahkan rekening bank di dasbor, lalu ajukan penarikan dari halaman dompet.",
    ],
  },
  "troubleshooting/offline-booth": {
    en: [
      "A booth shows as offline",
      "internet connection monitoring",
      "First check whether the app was closed on purpose. If not, check the router and restart the app. Photos upload once the connection is back.",
    ],
    id: [
      "Booth terlihat offline",
      "internet koneksi pemantauan",
      "Periksa apakah aplikasi sengaja ditutup. Jika tidak, periksa router dan mulai ulang aplikasi. Foto terunggah saat koneksi pulih.",
    ],
  },
  "gallery/retention": {
    en: [
      "How long photos are kept",
      "gallery expired download",
      "Guests can download their photos until the retention period ends. After that the media counts as expired.",
    ],
    id: [
      "Masa simpan foto",
      "galeri kedaluwarsa unduh",
      "Tamu dapat mengunduh foto sampai masa simpan berakhir. Setelah itu media kedaluwarsa.",
    ],
  },
  "account/pricing-and-plans": {
    en: [
      "Pricing and plans",
      "price pro upgrade",
      "The Pro plan costs Rp 499.000 a month for each device. Upgrade to remove the watermark.",
    ],
    id: [
      "Harga dan paket",
      "harga pro langganan",
      "Paket Pro seharga Rp 499.000 per bulan untuk tiap perangkat. Tingkatkan untuk menghapus watermark.",
    ],
  },
  "account/payments-and-currency": {
    en: [
      "Payments and currency",
      "card invoice",
      "Your plan is charged in your country's currency, such as Rp 499.000 in Indonesia.",
    ],
    id: [
      "Pembayaran dan mata uang",
      "kartu faktur",
      "Paket ditagih dalam mata uang negara Anda, misalnya Rp 499.000 di Indonesia.",
    ],
  },
  "account/subscription-billing": {
    en: [
      "Subscription billing",
      "renew cancel",
      "A subscription renews at Rp 499.000 each month until you cancel it.",
    ],
    id: [
      "Tagihan langganan",
      "perpanjang batal",
      "Langganan diperpanjang seharga Rp 499.000 tiap bulan sampai dibatalkan.",
    ],
  },
  "faq/account-billing-faq": {
    en: [
      "Account and billing questions",
      "refund yearly",
      "Paying yearly costs Rp 4.990.000. Ask support about refunds.",
    ],
    id: [
      "Tanya jawab akun dan tagihan",
      "pengembalian tahunan",
      "Pembayaran tahunan seharga Rp 4.990.000. Tanyakan pengembalian dana ke dukungan.",
    ],
  },
  "faq/getting-started-faq": {
    en: [
      "Questions about getting started",
      "trial free",
      "The trial needs no card. Afterwards, plans start at Rp 499.000 a month.",
    ],
    id: [
      "Tanya jawab memulai",
      "uji coba gratis",
      "Uji coba tidak memerlukan kartu. Setelah itu paket mulai Rp 499.000 per bulan.",
    ],
  },
  changelog: { en: ["What's new"], id: ["Yang baru"] },
};

export function docsIndex(locale: "en" | "id"): DocsPage[] {
  return Object.entries(PAGES).map(([path, { [locale]: [title, keywords, content] }]) => ({
    slug: path.includes("/") ? path.split("/") : path,
    title,
    href: `/docs/${path}`,
    keywords,
    content,
  }));
}
