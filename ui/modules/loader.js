// Turns SOURCES back into ES modules. The first of them is the component's own.

const IMPORT = /from "\.[\w./]*\/([\w.]+)"/g;
const addresses = {};

function address(name) {
  if (!(name in addresses)) {
    const linked = SOURCES[name].replace(IMPORT, (_, other) => `from "${address(other)}"`);
    const blob = new Blob([linked, `\n//# sourceURL=${name}`], { type: "text/javascript" });
    addresses[name] = URL.createObjectURL(blob);
  }
  return addresses[name];
}

export default (await import(address(Object.keys(SOURCES)[0]))).default;
