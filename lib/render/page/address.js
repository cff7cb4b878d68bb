
// What the reader has chosen is kept in the address, as "#search=dot&routine=solve". A control only changes
// the address, and a section only follows it. So reloading, a copied link and Back all show the same.

const readAddress = () => new URLSearchParams(location.hash.slice(1));

// A null removes its key. Back undoes the change, or with `amends` this one and the one before together.
function changeAddress(changes, amends = false) {
  const address = readAddress();
  for (const [key, value] of Object.entries(changes)) {
    if (value === null)
      address.delete(key);
    else
      address.set(key, value);
  }
  if (String(address) === String(readAddress()))
    return;
  history[amends ? "replaceState" : "pushState"](null, "", "#" + address);
  announce("address");
}

// Calls the handler with the keys' values, now and whenever one changes. An absent key has null.
function follow(keys, handler) {
  let followed;

  function check() {
    const address = readAddress();
    const values = keys.map(key => address.get(key));
    if (JSON.stringify(values) === followed)
      return;
    followed = JSON.stringify(values);
    handler(...values);
  }

  listen("address", check);
  check();
}

const searchedText = value => (value ?? "").trim().toLowerCase();

// Without `autocomplete`, a browser would put back an earlier choice behind the script's back.
function chooser(label, choices, onchange) {
  const options = choices.map(choice => element("option", {}, choice));
  const select = element("select", { onchange, autocomplete: "off" }, ...options);
  select.setAttribute("aria-label", label);
  return select;
}

// A chooser in a section's heading, under the section's key in the address. `show` is given the index.
function addModes(section, label, choices, show) {
  const key = section.root.id;
  const select = chooser(label, choices, () => changeAddress({ [key]: select.selectedIndex || null }));
  section.tools.append(select);
  follow([key], value => {
    select.selectedIndex = clamp(parseInt(value) || 0, 0, choices.length - 1);
    show(select.selectedIndex);
  });
}

addEventListener("popstate", () => announce("address"));
