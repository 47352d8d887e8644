// Opening a friend's game.

import { post } from "./api.js";
import { fileButton } from "./controls.js";

export const openGameButton = () =>
  fileButton("Open a game file…", ".game", async (file) => {
    const opened = await post("games/open", file);
    if (opened) location.assign(`./?game=${opened.key}`);
  });
