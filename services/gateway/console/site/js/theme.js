// Follows the system's light or dark, unless the user has chosen the other.

const key = "docmesh.theme";

export function setUpTheme(button) {
  const apply = () => { document.documentElement.style.colorScheme = localStorage.getItem(key) ?? ""; };
  button.addEventListener("click", () => {
    if (localStorage.getItem(key)) localStorage.removeItem(key);
    else localStorage.setItem(key, matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark");
    apply();
  });
  apply();
}
