/** The upload page's script. It sends one file by PUT to the page's own address, with progress. */
export const SCRIPT = `
const [zone, picker, progress, status, problem, title] =
  ["zone", "picker", "progress", "status", "problem", "title"].map((id) => document.getElementById(id));
let busy = false;

function fail(message) {
  busy = false;
  picker.value = "";
  zone.hidden = problem.hidden = false;
  progress.hidden = true;
  status.textContent = "";
  problem.textContent = message;
}

function succeed(file) {
  progress.hidden = true;
  title.textContent = "Image added";
  status.textContent = "Go back to your chat and say that it is uploaded.";
  const preview = new Image();
  preview.alt = file.name;
  preview.onload = () => status.before(preview);
  preview.src = URL.createObjectURL(file);
}

function send(files) {
  if (busy || files.length === 0) return;
  if (files.length > 1) return fail("This link takes one image. Choose one, and ask for another link for the next.");
  const [file] = files;
  if (file.size > Number(picker.dataset.limit)) return fail(picker.dataset.tooLarge);
  busy = zone.hidden = problem.hidden = true;
  progress.hidden = false;
  progress.value = 0;
  status.textContent = "Sending " + file.name;
  const request = new XMLHttpRequest();
  request.open("PUT", location.href);
  request.setRequestHeader("x-file-name", encodeURIComponent(file.name));
  request.upload.onprogress = ({ loaded, total }) => progress.value = loaded / total;
  request.upload.onload = () => {
    progress.removeAttribute("value");
    status.textContent = "Preparing " + file.name;
  };
  request.onerror = () => fail("The connection broke. Try again.");
  request.onload = () => {
    if (request.status === 200) return succeed(file);
    const isOurs = request.getResponseHeader("content-type")?.startsWith("text/plain");
    fail(isOurs ? request.responseText : "The server answered with HTTP " + request.status + ". Try again.");
  };
  request.send(file);
}

picker.onchange = () => send(picker.files);
addEventListener("paste", (event) => send(event.clipboardData.files));
addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("over");
});
addEventListener("dragleave", () => zone.classList.remove("over"));
addEventListener("drop", (event) => {
  event.preventDefault();
  zone.classList.remove("over");
  send(event.dataTransfer.files);
});
`;
