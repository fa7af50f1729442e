// Shows a lecture's scenes with the notebook's own viewer, from their stored state.
// Everything comes as plain scripts, so that the site also works from a folder, with no server.

(async () => {
  const { script, style, bundle, font } = rbdlabRuntime;
  const { install, SceneView } = await import(
    URL.createObjectURL(new Blob([script], { type: "text/javascript" }))
  );
  install(style, bundle, font);

  function show(place, scene) {
    place.replaceChildren();
    const { notice } = new SceneView({ get: (key) => scene[key] }, place, true);
    if (!notice.textContent) return;
    const link = document.querySelector(".rbd-launch a").cloneNode(true);
    notice.replaceChildren("These controls need Python. To use them, ", link, ".");
  }

  for (const place of document.querySelectorAll(".rbd-place")) {
    const state = Object.assign(document.createElement("script"), { src: place.dataset.scene });
    state.addEventListener("load", () => show(place, state.scene));
    document.head.append(state);
  }
})();
