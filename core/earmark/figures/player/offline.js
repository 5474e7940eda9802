// Entry for the exported HTML file.
for (const scene of JSON.parse(document.getElementById("scenes").textContent)) {
  showPlayer(document.querySelector("main").appendChild(element("section", "")), scene);
}
