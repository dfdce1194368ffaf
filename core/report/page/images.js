"use strict";

const byId = (id) => document.getElementById(id);

byId("opacity").addEventListener("input", (event) => {
  document.body.style.setProperty("--opacity", event.target.value);
});

// The list grows a page at a time, so that thousands of images cost nothing until they are asked for.
const pageSize = 25;
const images = JSON.parse(byId("listed").textContent).map((image, i) => ({ ...image, rank: i + 1 }));
let matching = images;

function addRow(image) {
  const link = document.createElement("a");
  link.href = "predictions/" + image.output.split("/").map(encodeURIComponent).join("/");
  link.textContent = image.name;
  const row = byId("list").insertRow();
  for (const content of [image.rank, link, image.class, image.iou.toFixed(1), image.mistake]) {
    row.insertCell().append(content);
  }
  row.cells[1].className = row.cells[2].className = row.cells[4].className = "text";
}

function showMore() {
  const rows = byId("list").rows;
  matching.slice(rows.length, Math.max(pageSize, 2 * rows.length)).forEach(addRow);
  byId("count").textContent = `${rows.length} of ${matching.length}`;
  byId("more").hidden = rows.length === matching.length;
}

byId("more").addEventListener("click", showMore);
byId("filter").addEventListener("input", (event) => {
  const wanted = event.target.value.toLowerCase();
  matching = images.filter((image) => `${image.name}\n${image.class}\n${image.mistake}`.toLowerCase().includes(wanted));
  byId("list").replaceChildren();
  showMore();
});
showMore();
