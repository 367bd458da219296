// Gathers dropped or chosen files with their folders, and sends them with a progress bar.
"use strict";
{
  const $ = (id) => document.getElementById(id);
  const form = $("upload");
  const chosen = new Map(); // by path
  let request = null;

  const size = (bytes) => {
    const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
    return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${["bytes", "KB", "MB", "GB"][power]}`;
  };
  const bytes = () => [...chosen.values()].reduce((sum, file) => sum + file.size, 0);
  const element = (tag, ...children) => {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  };
  const complain = (message) => Object.assign($("problem"), { textContent: message, hidden: !message });

  const list = () => {
    complain("");
    $("chosen").hidden = !chosen.size;
    $("total").textContent = `${chosen.size} file${chosen.size === 1 ? "" : "s"}, ${size(bytes())}`;
    const rows = [...chosen].slice(0, form.dataset.mostFiles);
    $("names").replaceChildren(...rows.map(([path, file]) => element("li", path, element("span", size(file.size)))));
  };

  const gather = async (entry) => {
    if (entry.isFile) {
      chosen.set(entry.fullPath.slice(1), await new Promise((...then) => entry.file(...then)));
    } else if (entry.name !== ".git") {
      // A reader gives a folder in batches, and an empty one at the end.
      const reader = entry.createReader();
      for (let batch; (batch = await new Promise((...then) => reader.readEntries(...then))).length; ) {
        await Promise.all(batch.map(gather));
      }
    }
  };

  for (const input of [$("files"), $("folder")]) {
    input.addEventListener("change", () => {
      for (const file of input.files) chosen.set(file.webkitRelativePath || file.name, file);
      input.value = "";
      list();
    });
  }
  $("clear").addEventListener("click", () => {
    chosen.clear();
    list();
    $("files").focus();
  });
  $("stop").addEventListener("click", () => request.abort());

  // The whole window takes a drop: a near miss would make the browser open the file instead.
  addEventListener("dragover", (event) => {
    event.preventDefault();
    $("drop").classList.add("over");
  });
  addEventListener("dragleave", () => $("drop").classList.remove("over"));
  addEventListener("drop", async (event) => {
    event.preventDefault();
    $("drop").classList.remove("over");
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    const failed = (await Promise.allSettled(entries.map(gather))).find((each) => each.reason);
    list();
    if (failed) complain(`Not everything could be opened: ${failed.reason.message}`);
    $("send").focus();
  });

  const refusal = () => {
    const { mostFiles, mostBytes } = form.dataset;
    if (!chosen.size) return "Choose at least one file.";
    if (chosen.size > mostFiles) return `An upload may have ${mostFiles} files at most. Zip them first.`;
    if (bytes() > mostBytes) return `An upload may be ${size(mostBytes)} at most. Zip the files, or send fewer.`;
    return "";
  };

  const showSent = (share) => {
    $("sending-progress").value = share;
    $("sent").textContent = share < 1 ? `Sending: ${size(share * bytes())} of ${size(bytes())}` : "Storing the files";
  };

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    complain(refusal());
    if (refusal()) return;
    const body = new FormData(form);
    body.delete("files");
    for (const [path, file] of chosen) {
      body.append("files", file);
      body.append("paths", path);
    }
    request = new XMLHttpRequest(); // fetch tells nothing of an upload's progress
    request.open("POST", location.href);
    request.setRequestHeader("Accept", "application/json");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => showSent(loaded / total);
    request.onerror = () => complain("The files could not be sent. Check the connection and try again.");
    request.onload = () => {
      if (request.status === 200) return location.assign(request.responseURL);
      complain(request.response?.error.message ?? `The server answered ${request.status}. Reload the page and try again.`);
    };
    request.onloadstart = request.onloadend = ({ type }) => {
      $("send").disabled = type === "loadstart";
      $("sending").hidden = type !== "loadstart";
    };
    showSent(0);
    request.send(body);
  });
}
