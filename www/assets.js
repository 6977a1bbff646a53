// Where the site's own files are. Each address is spelt out in a form that bundlers recognise, so
// that they carry these files along.

/** @type {Record<string, string>} */
const provided = {};

/**
 * For a talk in one offline file, which holds what it needs as `data:` addresses.
 * @param {Record<string, string>} addresses By path.
 */
export function provide(addresses) {
  Object.assign(provided, addresses);
}

/** @param {string} path Within the site, such as `lessons/elr.hw`. */
export function locate(path) {
  // An offline file has no site around it, and perhaps no address to start from.
  if (Object.keys(provided).length > 0) return provided[path] ?? "data:,";
  const [, folder, name, extension] = /^(.*)\/([^/]+)\.(\w+)$/.exec(path) ?? [];
  const bundled = bundledFile(folder, name, extension);
  // A bundler that has not seen the file ends its address in `undefined`.
  return (bundled && !bundled.pathname.endsWith("/undefined") ? bundled : new URL(path, import.meta.url)).href;
}

/**
 * @param {string | undefined} folder
 * @param {string | undefined} name
 * @param {string | undefined} extension
 */
function bundledFile(folder, name, extension) {
  if (folder === "locales") return new URL(`./locales/${name}.json`, import.meta.url);
  if (folder === "glossary") return new URL(`./glossary/${name}.json`, import.meta.url);
  if (folder === "lessons/ja") return new URL(`./lessons/ja/${name}.json`, import.meta.url);
  if (folder === "lessons" && extension === "hw") return new URL(`./lessons/${name}.hw`, import.meta.url);
  return undefined;
}
