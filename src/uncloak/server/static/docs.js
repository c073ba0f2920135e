// Shows the OpenAPI document. The usual viewers are megabytes of script, or come from another host.
import { byId, element } from "./element.js";
import { nameOf } from "./languages.js";

const { info, paths, components, security } = await (await fetch("openapi.json")).json();
const keyed = security.every((choice) => Object.keys(choice).length);

function typeOf(schema) {
  if (schema.$ref) {
    const name = schema.$ref.split("/").pop();
    return [element("a", { href: `#${name}` }, name)];
  }
  const choices = schema.anyOf?.filter((choice) => choice.type !== "null");
  if (choices) return choices.flatMap((choice) => [" or ", ...typeOf(choice)]).slice(1);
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
    element("pre", {}, `curl ${address}${keyed ? ' -H "Authorization: Bearer YOUR_KEY"' : ""} -d '${JSON.stringify(example)}'`),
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

function declared(id, heading, names, show) {
  const listed = names?.flatMap((name) => [", ", ...show(name)]).slice(1);
  const about = listed ?? [`This server's scorer does not say which it judges, so it is asked about any.`];
  return element("section", { className: "card", id }, element("h2", {}, heading), element("p", {}, ...about));
}

byId("reference").append(
  element("p", {}, info.description),
  declared("attributes", "Attributes", info["x-attributes"], (name) => [element("code", {}, name)]),
  declared("languages", "Languages", info["x-languages"], (code) => [element("code", {}, code), ` ${nameOf(code, info)}`]),
  element("h2", {}, "Routes"),
  ...Object.entries(paths).map(route),
  element("h2", {}, "Messages"),
  ...Object.entries(components.schemas).map(message),
);
byId(location.hash.slice(1))?.scrollIntoView();
