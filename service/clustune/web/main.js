// Shows the view that the address names. A view is `async (route) => {title, content}`, and may
// add `place` and `tabs` for the top bar.

import { onUnauthorized } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { startRouter } from "./lib/router.js";
import { server } from "./lib/server.js";
import { themeButton } from "./lib/theme.js";
import { explained } from "./lib/words.js";
import { empty } from "./parts/blocks.js";
import { assignView } from "./views/assign.js";
import { checksView } from "./views/checks.js";
import { dataView } from "./views/data.js";
import { historyView } from "./views/history.js";
import { homeView } from "./views/home.js";
import { rateView } from "./views/rate.js";
import { resultView } from "./views/result.js";
import { searchView } from "./views/search.js";
import { inSession, openSession } from "./views/session.js";
import { setupView } from "./views/setup.js";
import { account, tokenView } from "./views/token.js";

const VIEWS = {
  "/": homeView,
  "/datasets/:id": setupView,
  "/sessions/:id": openSession,
  "/sessions/:id/rate": inSession(rateView),
  "/sessions/:id/search": inSession(searchView),
  "/sessions/:id/result": inSession(resultView),
  "/sessions/:id/assign": inSession(assignView),
  "/sessions/:id/checks": inSession(checksView),
  "/sessions/:id/history": inSession(historyView),
  "/sessions/:id/data": inSession(dataView),
};

const part = (id) => document.getElementById(id);
const theme = themeButton();

function present({ title, content, place, tabs }) {
  document.title = [title, place, "Clustune"].filter(Boolean).join(" · ");
  fill(part("place"), place).title = place ?? "";
  fill(part("tabs"), tabs).hidden = !tabs;
  fill(part("account"), account(), theme);
  fill(part("view"), content).removeAttribute("aria-busy");
  (content.querySelector("[autofocus]") ?? part("view")).focus({ preventScroll: true });
  scrollTo(0, 0);
}

function deadEnd(title, text, route) {
  const ways = [
    h("a.button.primary", { href: "#/" }, "Go to the start"),
    h("button", { onclick: route.reload }, "Try again"),
  ];
  return { title, content: h("div.page", h("h1.unseen", title), empty(title, text, ways)) };
}

async function show(view, route) {
  part("view").setAttribute("aria-busy", "true");
  let shown;
  try {
    await server.connect();
    shown = view ? await view(route) : deadEnd("No such page", "Check the address.", route);
  } catch (error) {
    if (route.signal.aborted) return;
    shown = deadEnd("This page cannot be shown", explained(error), route);
  }
  if (!route.signal.aborted) present(shown);
}

const router = startRouter(VIEWS, show);
onUnauthorized(() => {
  router.leave();
  server.forget();
  present(tokenView(router.reload));
});
server.compiled(() => (part("compiling").hidden = false)).then(() => part("compiling").remove());
part("skip").addEventListener("click", () => part("view").focus());
// A file dropped beside its target would replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}
