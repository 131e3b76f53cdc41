// Hash addresses: `#/sessions/ID/result?cluster=2`.

export function link(path, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null));
  return `#${path}${given.size ? `?${given}` : ""}`;
}

export const sessionLink = (id, tab, query) =>
  link(`/sessions/${id}${tab ? `/${tab}` : ""}`, query);

function find(views, path) {
  for (const [pattern, view] of Object.entries(views)) {
    const found = new RegExp(`^${pattern.replace(":id", "([\\w-]+)")}$`).exec(path);
    if (found) return { view, id: found[1] };
  }
  return {};
}

/** Calls `show(view, route)` now and at each change of address. Once the address has changed,
 * the old route's `signal` is aborted and its methods do nothing. */
export function startRouter(views, show) {
  let current;

  function reload() {
    current?.abort();
    const { signal } = (current = new AbortController());
    const [path, search] = (location.hash.slice(1) || "/").split("?");
    const { view, id } = find(views, path);
    const query = Object.fromEntries(new URLSearchParams(search));
    const whileCurrent = (act) => (value) => void (signal.aborted || act(value));
    show(view, {
      id,
      path,
      query,
      signal,
      reload: whileCurrent(reload),
      go: whileCurrent((hash) => location.assign(hash)),
      redirect: whileCurrent((hash) => {
        history.replaceState(null, "", hash);
        reload();
      }),
      /** Notes a view's state in its address, where a reload finds it. */
      remember: whileCurrent((changes) => {
        history.replaceState(null, "", link(path, Object.assign(query, changes)));
      }),
    });
  }

  addEventListener("hashchange", reload);
  reload();
  return { reload, leave: () => current.abort() };
}
