// Appended to a report by the tests: it uses the page as a reader would, and writes down what it saw.
const seen = { errors: [], fetched: [] };
addEventListener("error", (event) => seen.errors.push(event.message));
addEventListener("securitypolicyviolation", (event) => seen.fetched.push(event.blockedURI));

addEventListener("load", () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const use = (id, value) => {
    const input = document.getElementById(id);
    input.value = value;
    input.dispatchEvent(new Event("input"));
  };
  seen.injected = all("#injected").length;
  seen.text = document.body.innerText;
  seen.overflows = document.documentElement.scrollWidth > innerWidth;
  seen.pictures = all("img").filter((picture) => picture.naturalWidth > 0 && picture.offsetHeight > 0).length;
  seen.dots = all("circle").length;
  seen.exhibits = all("#gallery figcaption b").map((name) => name.textContent);
  if (document.getElementById("list")) {
    seen.rows = [all("#list tr").length];
    document.getElementById("more").click();
    seen.rows.push(all("#list tr").length);
    use("filter", "IMAGE 4999");
    seen.rows.push(all("#list tr").length);
    use("opacity", 0.25);
    seen.opacity = getComputedStyle(all("img.labels")[0]).opacity;
  }
  document.documentElement.textContent = encodeURIComponent(JSON.stringify(seen));
});
