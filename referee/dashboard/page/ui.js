// What this one browser is in the middle of. The game itself lives in the referee.

export const ui = {
  state: null,
  selected: new Set(),
  ground: [], // where the selected model can go
  step: null, // in a replay
  addingReserve: false,
  tapFor: null, // {text, tap(point)} while the next tap on the table is an answer
};

export const selectedModels = () => [...ui.state.models, ...ui.state.unseen].filter((model) => ui.selected.has(model.id));
