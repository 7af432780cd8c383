// Fetches and parses Plotly without running it, once this page has had time to draw.
const WAIT = 2000;

export default function ({ data }) {
  if (window.Plotly || navigator.connection?.saveData) return;
  const link = Object.assign(document.createElement("link"), { rel: "modulepreload", href: data.library });
  const timer = setTimeout(() => document.head.append(link), WAIT);
  return () => clearTimeout(timer);
}
