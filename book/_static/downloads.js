// From file://, a browser displays a linked notebook as text and blocks fetch(). The build
// therefore also wraps each notebook in a script that calls saveNotebook.
function saveNotebook(filename, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  Object.assign(document.createElement("a"), { href, download: filename }).click();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href$='.ipynb']");
  if (link?.protocol === "file:") {
    event.preventDefault();
    document.head.append(Object.assign(document.createElement("script"), { src: `${link.href}.js` }));
  }
});
