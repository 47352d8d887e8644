// Past games.

import { getJson } from "../api.js";
import { button, buttons, html } from "../dom.js";
import { openGameButton } from "../games.js";
import { send } from "./wizard.js";

function card({ key, path, problem, date, game, round }) {
  if (problem) return html("li", { class: "card illegal" }, problem);
  return html(
    "li",
    { class: "card" },
    html("div", {}, html("b", {}, game), `${date}, round ${round}`),
    html("small", {}, path),
    buttons(
      html("a", { class: "button", href: `./?game=${key}` }, "Replay"),
      button("Resume", () => send("resume", { game: key })),
      html("a", { class: "button", href: `api/report?game=${key}` }, "Battle report"),
      html("a", { class: "button", href: `api/file?game=${key}` }, "Download"),
    ),
  );
}

export const games = {
  name: "Past games",
  done: () => false,
  build() {
    const list = html("ul", {});
    getJson("setup/games").then((all) => list.append(...(all.length ? all.map(card) : ["None yet."])), (error) => list.append(error.message));
    return [html("h1", {}, "Past games"), html("p", {}, "Each is one file, which you can send to a friend."), buttons(openGameButton()), list];
  },
};
