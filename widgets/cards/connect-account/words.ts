import { phrases } from "../kit/language.ts";

export const words = phrases({
  connect: [
    "Connect Dreambooth Studio",
    "Hubungkan Dreambooth Studio",
    "Conecta Dreambooth Studio",
    "连接 Dreambooth Studio",
  ],
  connectHint: [
    "Approve in your browser, then come back here.",
    "Setujui di peramban, lalu kembali ke sini.",
    "Da tu aprobación en el navegador y vuelve aquí.",
    "请在浏览器中授权，然后回到这里。",
  ],
  signIn: ["Sign in", "Masuk", "Iniciar sesión", "登录"],
  withGoogle: ["Sign in with Google", "Masuk dengan Google", "Iniciar sesión con Google", "使用 Google 登录"],
  reopen: ["Open the link again", "Buka lagi tautannya", "Abrir el enlace otra vez", "重新打开链接"],
  waiting: [
    "Waiting for your approval",
    "Menunggu persetujuan Anda",
    "Esperando tu aprobación",
    "正在等待授权",
  ],
  seconds: ["{n} s", "{n} dtk", "{n} s", "{n} 秒"],
  tellChat: [
    "Once you have approved, say so in the conversation.",
    "Setelah menyetujui, beri tahu di percakapan.",
    "Cuando lo hayas aprobado, dilo en la conversación.",
    "授权完成后，请在对话中说明。",
  ],
  connected: [
    "Connected to Dreambooth Studio",
    "Terhubung ke Dreambooth Studio",
    "Conectado a Dreambooth Studio",
    "已连接 Dreambooth Studio",
  ],
  expired: ["This link has expired", "Tautan ini sudah kedaluwarsa", "Este enlace ha caducado", "链接已过期"],
  expiredHint: [
    "A sign-in link lasts only a few minutes.",
    "Tautan masuk hanya berlaku beberapa menit.",
    "Un enlace de acceso dura solo unos minutos.",
    "登录链接仅在几分钟内有效。",
  ],
  newLink: ["Get a new link", "Minta tautan baru", "Pedir otro enlace", "获取新链接"],
  newLinkMessage: [
    "My Dreambooth Studio sign-in link has expired. Please give me a new one.",
    "Tautan masuk Dreambooth Studio saya kedaluwarsa. Tolong berikan yang baru.",
    "Mi enlace de acceso a Dreambooth Studio ha caducado. Dame uno nuevo, por favor.",
    "我的 Dreambooth Studio 登录链接已过期，请给我一个新链接。",
  ],
  inClient: [
    "Sign in through this app",
    "Masuk melalui aplikasi ini",
    "Inicia sesión desde esta app",
    "请通过此应用登录",
  ],
  inClientHint: [
    "Open its connector settings, choose this connector and sign in to Dreambooth Studio there.",
    "Buka pengaturan konektornya, pilih konektor ini, lalu masuk ke Dreambooth Studio di sana.",
    "Abre sus ajustes de conectores, elige este conector e inicia sesión ahí en Dreambooth Studio.",
    "打开连接器设置，选择此连接器，并在其中登录 Dreambooth Studio。",
  ],
});
