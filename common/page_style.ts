/** The colours are those of the cards and the console, written out so that the page needs no build and no request. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f9f9f9; --card: #fff; --well: #f3f3f3; --line: #0d0d0d1a; --edge: #8f8f8f;
  --text: #0d0d0d; --quiet: #5d5d5d; --accent: #0063d1; --danger: #911e1b; --danger-well: #ffe9e8;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #181818; --card: #212121; --well: #303030; --line: #ffffff1f; --edge: #787878;
    --text: #fff; --quiet: #afafaf; --accent: #4da3ff; --danger: #ffa4a2; --danger-well: #3b1f1e;
  }
}
* { box-sizing: border-box; margin: 0; }
body {
  display: grid; place-items: center; min-height: 100dvh; padding: 16px;
  background: var(--page); color: var(--text); overflow-wrap: anywhere;
  font: 15px/1.5 ui-sans-serif, -apple-system, system-ui, "Segoe UI", "Noto Sans", sans-serif;
}
main, form { display: grid; grid-template-columns: minmax(0, 1fr); gap: 20px; }
main {
  width: min(100%, 440px); padding: clamp(20px, 6vw, 32px);
  background: var(--card); border: 1px solid var(--line); border-radius: 20px;
}
header { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline; gap: 0 12px; }
header strong { color: var(--accent); }
h1 { font-size: 22px; line-height: 1.3; font-weight: 600; letter-spacing: -0.01em; overflow: hidden; }
strong, label, legend { font-weight: 600; }
.quiet, dt { color: var(--quiet); font-size: 13px; font-weight: 400; }
dl { padding: 14px 16px; background: var(--well); border-radius: 12px; }
dd + dt { margin-top: 10px; }
.field, fieldset { display: grid; gap: 6px; padding: 0; border: 0; }
legend { padding: 0 0 6px; }
fieldset label { display: flex; align-items: center; gap: 12px; padding: 8px 14px; border: 1px solid var(--line); border-radius: 12px; }
fieldset label:has(:checked) { border-color: var(--accent); }
fieldset .quiet { display: block; }
input { flex: none; accent-color: var(--accent); }
input[type="password"] {
  width: 100%; height: 44px; padding: 0 14px; font: 16px ui-monospace, monospace;
  color: inherit; background: none; border: 1px solid var(--edge); border-radius: 12px;
}
.problem { padding: 10px 14px; color: var(--danger); background: var(--danger-well); border-radius: 12px; font-size: 14px; }
.actions { display: flex; gap: 10px; }
button, .actions a {
  display: grid; place-items: center; text-decoration: none;
  flex: 1; height: 44px; font: inherit; font-weight: 600; cursor: pointer;
  color: inherit; background: none; border: 1px solid var(--edge); border-radius: 22px;
}
button:hover, .actions a:hover { background: var(--well); }
button[value="allow"] { color: #fff; background: #0063d1; border-color: transparent; }
button[value="allow"]:hover { background: #0057b8; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
input[type="password"]:focus-visible { outline-offset: -1px; }
`;
