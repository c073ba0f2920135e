const browsers = new Intl.DisplayNames(["en"], { type: "language" });
const RIGHT_TO_LEFT = ["Arab", "Hebr", "Syrc", "Thaa"];

// `info` is that of the OpenAPI document. The browser names a language that the server has no pack for.
export const nameOf = (code, info) => info["x-language-names"][code] ?? (code === "und" ? "unknown" : browsers.of(code));

// By itself, a browser goes by the first letter, which may be that of a name or a link.
export function directionOf(code) {
  if (code === "und") return "auto";
  return RIGHT_TO_LEFT.includes(new Intl.Locale(code).maximize().script) ? "rtl" : "ltr";
}
