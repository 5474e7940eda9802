// Entry for the exported HTML file.

const sections = document.querySelectorAll("main > section");
JSON.parse(document.getElementById("scenes").textContent).forEach((scene, index) => showPlayer(sections[index], scene));
