// The types of a schema's declarations.

/**
 * A declaration's struct, in which each reference is the type that it names. So a recursive type has cycles.
 * @param {Declaration | undefined} declaration
 * @returns {{struct: Field[]}}
 */
export function declaredType({ id, fields = [] } = {}) {
  /** @type {Map<number, object>} */
  const byId = new Map();
  const placeOf = (/** @type {number} */ number) => byId.get(number) ?? byId.set(number, {}).get(number);
  /** @type {(type: Json) => Json} */
  const linked = (type) => {
    if (typeof type === "string" || type.enum) return type;
    if (type.ref) return placeOf(type.ref);
    /** @type {Json} */
    const copy = Object.assign((type.id && placeOf(type.id)) || {}, type);
    for (const key of ["list", "array", "optional", "map", "key"]) if (type[key]) copy[key] = linked(type[key]);
    for (const key of ["struct", "variant"]) {
      if (type[key]) copy[key] = type[key].map((/** @type {Field} */ field) => ({ ...field, type: linked(field.type) }));
    }
    return copy;
  };
  return linked({ id, struct: fields });
}

/**
 * The strings, numbers, handles and enums that a type has anywhere in it.
 * @param {Type | undefined} whole
 */
export function leafTypes(whole) {
  const seen = new Set(whole ? [whole] : []);
  const leaves = [];
  for (const type of seen) {
    if (typeof type === "string" || type.enum) {
      leaves.push(type);
      continue;
    }
    for (const inner of [type.optional, type.list, type.array, type.map, type.key]) if (inner) seen.add(inner);
    for (const field of type.struct ?? type.variant ?? []) seen.add(field.type);
  }
  return leaves;
}
