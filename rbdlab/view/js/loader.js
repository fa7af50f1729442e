// Every scene carries this file. The rest of the JavaScript comes once, through a hidden widget.

async function load(runtime) {
  const url = URL.createObjectURL(new Blob([runtime.get("script")], { type: "text/javascript" }));
  const module = await import(url);
  URL.revokeObjectURL(url);
  module.install(runtime.get("style"), runtime.get("bundle"), runtime.get("font"));
  return module;
}

export default () => {
  const views = new Set();
  return {
    // Changes are written into the model's own state, where a second view and a saved notebook
    // find them.
    initialize({ model }) {
      model.on("msg:custom", ({ version, settings, changed, gone, done }) => {
        const content = model.get("content");
        if (version === content.version + 1) {
          Object.assign(content, { version, settings });
          Object.assign(content.items, changed);
          for (const key of gone) delete content.items[key];
        } else if (version > content.version) {
          model.send({}); // a message was lost: ask for the whole state
        }
        for (const view of views) view.update(done);
      });
      model.on("change:content", () => views.forEach((view) => view.update(true)));
    },

    async render({ model, el }) {
      const runtime = await model.widget_manager.get_model(
        model.get("runtime").replace("IPY_MODEL_", ""),
      );
      const loaded = (globalThis.rbdlabRuntimes ??= {});
      const { SceneView } = await (loaded[runtime.get("digest")] ??= load(runtime));
      const saved = 'script[type="application/vnd.jupyter.widget-state+json"]';
      const view = new SceneView(model, el, Boolean(document.querySelector(saved)));
      views.add(view);
      return () => {
        views.delete(view);
        view.dispose();
      };
    },
  };
};
