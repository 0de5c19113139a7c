// Folding of code, search by name, previews of terms, the filter of claims, line breaks, and access
// by keyboard.

const { base } = JSON.parse(document.getElementById("__config").textContent);
const root = new URL(base.replace(/\/?$/, "/"), location.href);
let loading;

/** Each term's title, meaning and names, by the path of its page. */
function terms() {
  return (loading ??= fetch(new URL("previews.json", root)).then((r) => r.json(), () => ({})));
}

function foldAll() {
  const button = document.getElementById("fold-all");
  if (!button) return;
  const cells = [...document.querySelectorAll("details.code")];
  const anyOpen = () => cells.some((cell) => cell.open);
  const label = () => (button.textContent = anyOpen() ? "Fold all code" : "Show all code");
  button.addEventListener("click", () => {
    const open = !anyOpen();
    for (const cell of cells) cell.open = open;
  });
  for (const cell of cells) cell.addEventListener("toggle", label);
  label();
  button.hidden = false;
}

function findNames() {
  const list = document.querySelector(".md-search-result__list");
  const input = document.querySelector(".md-search__input");
  const box = document.createElement("div");
  list.before(box);
  const key = (name) => name.normalize("NFKC").toLowerCase().replace(/[\s-]+/g, " ").trim();

  // The theme's search ranks by frequency, which can bury the entry that has exactly this name.
  input.addEventListener("input", async () => {
    const pages = Object.entries(await terms());
    box.replaceChildren();
    for (const [path, { title, meaning, names }] of pages) {
      const name = Object.keys(names).find((name) => key(name) === key(input.value));
      if (name === undefined) continue;
      const link = document.createElement("a");
      link.className = "md-search-result__link";
      link.href = new URL(path + names[name], root);
      // Enter follows the result with the highest score.
      link.innerHTML = `<article class="md-search-result__article md-typeset" data-md-score="1e99">
        <h1></h1><p>${meaning}</p></article>`;
      link.querySelector("h1").textContent = name === title ? title : `${name}: ${title}`;
      if (name === title) box.prepend(link);
      else box.append(link);
    }
  });
}

function previewTerms() {
  const card = Object.assign(document.createElement("div"), { id: "preview", hidden: true });
  card.setAttribute("role", "tooltip");
  document.body.append(card);
  let current, timer;

  function hide() {
    clearTimeout(timer);
    current?.removeAttribute("aria-describedby");
    current = null;
    card.hidden = true;
  }

  async function show(link) {
    hide();
    current = link;
    const preview = (await terms())[link.pathname.slice(root.pathname.length)];
    if (!preview || current !== link) return;
    card.innerHTML = `<strong></strong>${preview.meaning}`;
    card.firstChild.textContent = preview.title;
    card.hidden = false;
    link.setAttribute("aria-describedby", card.id);
    const box = link.getBoundingClientRect();
    const room = document.documentElement.clientWidth - card.offsetWidth - 8;
    const below = box.bottom + card.offsetHeight + 8 < innerHeight;
    card.style.left = `${Math.max(8, Math.min(box.left, room))}px`;
    card.style.top = `${scrollY + (below ? box.bottom + 4 : box.top - card.offsetHeight - 4)}px`;
  }

  const later = (action) => {
    clearTimeout(timer);
    timer = setTimeout(action, 200);
  };
  for (const link of document.querySelectorAll("article a[href]")) {
    if (link.origin !== location.origin || link.pathname === location.pathname) continue;
    link.addEventListener("mouseenter", () => later(() => show(link)));
    link.addEventListener("mouseleave", () => later(hide));
    link.addEventListener("focus", () => link.matches(":focus-visible") && show(link));
    link.addEventListener("blur", hide);
  }
  card.addEventListener("mouseenter", () => clearTimeout(timer));
  card.addEventListener("mouseleave", () => later(hide));
  addEventListener("keydown", (event) => event.key === "Escape" && hide());
}

function filterClaims() {
  const form = document.getElementById("claim-filter");
  if (!form) return;
  const fold = (text) => text.normalize("NFKC").toLowerCase();
  const claims = [...document.querySelectorAll("[data-claim]")].map((element) => {
    const page = element.parentElement.firstElementChild.textContent;
    const tex = [...element.querySelectorAll("[data-tex]")].map((math) => math.dataset.tex);
    const text = fold([page, element.dataset.claim, element.textContent, ...tex].join(" "));
    return { element, text, kind: element.classList[1] };
  });
  for (const kind of new Set(claims.map((claim) => claim.kind))) form.kind.add(new Option(kind));

  function apply() {
    const words = fold(form.words.value).split(/\s+/);
    for (const { element, text, kind } of claims) {
      const wanted = !form.kind.value || form.kind.value === kind;
      element.hidden = !(wanted && words.every((word) => text.includes(word)));
    }
    const shown = claims.filter((claim) => !claim.element.hidden).length;
    form.querySelector("output").value = `${shown} of ${claims.length}`;
  }
  form.addEventListener("input", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  apply();
  form.hidden = false;
}

function chooseBreaks() {
  // Output that is set in columns must scroll instead.
  for (const output of document.querySelectorAll("pre.output, .jp-OutputArea pre")) {
    output.classList.toggle("sentences", !/\S {2}/.test(output.textContent));
  }
  // A browser would break `--option` after its hyphens.
  for (const code of document.querySelectorAll("article :is(p, li) > code")) {
    code.classList.toggle("whole", code.textContent.length <= 24);
  }
}

function reachByKeyboard() {
  document.querySelector(".md-search")?.setAttribute("aria-label", "Search");
  for (const link of document.querySelectorAll("article a:has(math)")) {
    link.setAttribute("aria-label", link.textContent.normalize("NFKC"));
  }
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
      else target.removeAttribute("tabindex");
    }
  });
  const wide = ".equation > span, pre.output, .jp-OutputArea pre, .md-typeset__scrollwrap";
  for (const element of document.querySelectorAll(wide)) observer.observe(element);
}

foldAll();
findNames();
previewTerms();
filterClaims();
chooseBreaks();
// The theme wraps tables once the document is parsed.
addEventListener("load", () => document.fonts.ready.then(reachByKeyboard));
