// Shows the OpenAPI document. The usual viewers are megabytes of script, or come from another host.
import { byId, element } from "./element.js";

function typeOf(schema) {
  if (schema.$ref) {
    const name = schema.$ref.split("/").pop();
    return [element("a", { href: `#${name}` }, name)];
  }
  if (schema.anyOf) return schema.anyOf.flatMap((choice) => [" or ", ...typeOf(choice)]).slice(1);
  if (schema.items) return ["list of ", ...typeOf(schema.items)];
  if (schema.additionalProperties?.constructor === Object) return ["map to ", ...typeOf(schema.additionalProperties)];
  return [schema.enum?.join(", ") ?? schema.const ?? schema.type];
}

const bodyOf = (message) => message.content["application/json"];
const entry = (term, ...meaning) => [element("dt", {}, term), element("dd", {}, ...meaning)];

function route([path, { post }]) {
  const { schema, example } = bodyOf(post.requestBody);
  const address = new URL(`.${path}`, location.href);
  return element(
    "section",
    { className: "card" },
    element("h3", {}, element("code", {}, `POST ${path}`)),
    element("p", {}, post.summary),
    element(
      "dl",
      {},
      ...entry("Request", ...typeOf(schema)),
      ...entry("Reply", ...typeOf(bodyOf(post.responses[200]).schema)),
      ...entry("Error", ...typeOf(bodyOf(post.responses.default).schema)),
    ),
    element("pre", {}, `curl ${address} -d '${JSON.stringify(example)}'`),
  );
}

function message([name, { description = "", properties, required = [] }]) {
  const fields = Object.entries(properties).flatMap(([field, schema]) =>
    entry(
      element("code", {}, field),
      ...typeOf(schema),
      required.includes(field) ? ", required " : " ",
      element("span", { className: "aside" }, schema.description ?? ""),
    ),
  );
  const about = description ? [element("p", {}, description.replaceAll("`", ""))] : [];
  return element("section", { className: "card", id: name }, element("h3", {}, name), ...about, element("dl", {}, ...fields));
}

const { info, paths, components } = await (await fetch("openapi.json")).json();
byId("reference").append(
  element("p", {}, info.description),
  element("h2", {}, "Routes"),
  ...Object.entries(paths).map(route),
  element("h2", {}, "Messages"),
  ...Object.entries(components.schemas).map(message),
);
byId(location.hash.slice(1))?.scrollIntoView();
