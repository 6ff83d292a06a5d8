// Keeps the key that signing in hands over, where every tab of this server finds it.
if (/^#key=[0-9a-f]{64}$/.test(location.hash)) {
  localStorage.setItem("byway-session-key", location.hash.slice("#key=".length));
  history.replaceState(null, "", location.pathname + location.search);
}
