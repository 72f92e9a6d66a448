// Reads and writes an origin's IndexedDB databases, in the form that Playwright's storage-state file gives them.

/**
 * @typedef {{ keyPath?: string, keyPathArray?: string[] }} KeyPath
 * @typedef {{ key?: any, keyEncoded?: any, value?: any, valueEncoded?: any }} SavedRecord
 * @typedef {KeyPath & { name: string, unique: boolean, multiEntry: boolean }} SavedIndex
 * @typedef {KeyPath & { name: string, autoIncrement: boolean, indexes: SavedIndex[], records: SavedRecord[] }} SavedStore
 * @typedef {{ name: string, version: number, stores: SavedStore[] }} SavedDatabase
 */

/** A database does not open while a page that has it open holds up an upgrade. */
const OPENING_MS = 3000;

/** The file's name for each kind of typed array. */
const ARRAY_KINDS = Object.entries({
  i8: Int8Array,
  i16: Int16Array,
  i32: Int32Array,
  ui8: Uint8Array,
  ui8c: Uint8ClampedArray,
  ui16: Uint16Array,
  ui32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
  bi64: BigInt64Array,
  bui64: BigUint64Array,
});

/** The values that JSON lacks, and `null`, by their names in the file. */
const CONSTANTS = Object.entries({ undefined, null: null, NaN, Infinity, "-Infinity": -Infinity, "-0": -0 });

/**
 * @param {number} room how many characters of JSON all of them may take
 * @returns {Promise<{ name: string, json: string | null, skipped: number }[]>} No JSON for one that is too large or does
 * not open. `skipped` counts the records that the file cannot hold.
 */
async function readDatabases(room) {
  const all = [];
  for (const { name = "" } of await indexedDB.databases()) {
    const read = await readDatabase(name, room).catch(() => ({ json: null, skipped: 0 }));
    room -= read.json?.length ?? 0;
    all.push({ name, ...read });
  }
  return all;
}

/**
 * @param {string} name
 * @param {number} room
 */
async function readDatabase(name, room) {
  const database = await opened(indexedDB.open(name));
  try {
    const names = [...database.objectStoreNames];
    const transaction = names.length ? database.transaction(names) : null;
    const stores = [];
    let skipped = 0;
    for (const store of names.flatMap((each) => transaction?.objectStore(each) ?? [])) {
      const records = [];
      const request = store.openCursor();
      for (let cursor; (cursor = await resultOf(request)); cursor.continue()) {
        try {
          records.push({ ...(store.keyPath === null && field("key", cursor.key)), ...field("value", cursor.value) });
        } catch {
          skipped++;
          continue;
        }
        room -= JSON.stringify(records.at(-1)).length;
        if (room < 0) throw new RangeError("too large");
      }
      const indexes = [...store.indexNames].map((each) => store.index(each));
      stores.push({
        name: store.name,
        ...savedKeyPath(store.keyPath),
        autoIncrement: store.autoIncrement,
        indexes: indexes.map(({ name, keyPath, unique, multiEntry }) => ({
          name,
          ...savedKeyPath(keyPath),
          unique,
          multiEntry,
        })),
        records,
      });
    }
    return { json: JSON.stringify({ name, version: database.version, stores }), skipped };
  } finally {
    database.close();
  }
}

/**
 * Adds the records to the database, in one transaction. It throws if that cannot be done.
 * @param {string} json a `SavedDatabase`
 */
async function writeDatabase(json) {
  const saved = /** @type {SavedDatabase} */ (JSON.parse(json));
  const present = (await indexedDB.databases()).find(({ name }) => name === saved.name)?.version ?? 0;
  const request = indexedDB.open(saved.name, Math.max(present, saved.version));
  request.onupgradeneeded = () => {
    for (const wanted of saved.stores) {
      const store = request.result.objectStoreNames.contains(wanted.name)
        ? request.transaction?.objectStore(wanted.name)
        : request.result.createObjectStore(wanted.name, {
            keyPath: keyPathOf(wanted),
            autoIncrement: wanted.autoIncrement,
          });
      for (const index of wanted.indexes.filter(({ name }) => !store?.indexNames.contains(name))) {
        store?.createIndex(index.name, keyPathOf(index) ?? "", index);
      }
    }
  };
  const database = await opened(request);
  try {
    const puts = saved.stores.flatMap(({ name, records }) =>
      records.map((it) => ({ name, key: read(it, "key"), value: read(it, "value") })),
    );
    if (!puts.length) return true;
    const transaction = database.transaction([...new Set(puts.map(({ name }) => name))], "readwrite");
    const committed = new Promise((resolve, reject) =>
      Object.assign(transaction, { oncomplete: resolve, onabort: reject }),
    );
    try {
      for (const { name, key, value } of puts) transaction.objectStore(name).put(value, key);
    } catch {
      transaction.abort();
    }
    await committed;
    return true;
  } finally {
    database.close();
  }
}

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) =>
    Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }),
  );
}

/**
 * @param {IDBOpenDBRequest} request
 * @returns {Promise<IDBDatabase>}
 */
function opened(request) {
  return Promise.race([resultOf(request), new Promise((_, reject) => setTimeout(reject, OPENING_MS))]);
}

/**
 * @param {string | string[] | null} keyPath
 * @returns {KeyPath}
 */
function savedKeyPath(keyPath) {
  return Array.isArray(keyPath) ? { keyPathArray: keyPath } : { keyPath: keyPath ?? undefined };
}

/** @param {KeyPath} saved */
function keyPathOf(saved) {
  return saved.keyPathArray ?? saved.keyPath;
}

/**
 * A key or a value: as it is where JSON can hold it, and encoded otherwise.
 * @param {"key" | "value"} name
 * @param {unknown} value
 * @returns {SavedRecord}
 */
function field(name, value) {
  const walk = { seen: new Map(), isJson: true };
  const encoded = encode(value, walk);
  return walk.isJson ? { [name]: value } : { [`${name}Encoded`]: encoded };
}

/**
 * @param {SavedRecord} record
 * @param {"key" | "value"} name
 */
function read(record, name) {
  return name in record ? record[name] : decode(record[`${name}Encoded`], []);
}

/**
 * It throws for what the file cannot hold, such as a `Blob` or a `CryptoKey`.
 * @param {any} value
 * @param {{ seen: Map<object, number>, isJson: boolean }} walk
 * @returns {unknown}
 */
function encode(value, walk) {
  const special = (/** @type {unknown} */ encoded) => ((walk.isJson = false), encoded);
  const base64 = (/** @type {ArrayBufferLike} */ buffer, start = 0, length = buffer.byteLength) =>
    /** @type {any} */ (new Uint8Array(buffer, start, length)).toBase64();
  const constant = CONSTANTS.find(([, each]) => Object.is(each, value));
  if (constant) return value === null ? { v: "null" } : special({ v: constant[0] });
  if (typeof value === "bigint") return special({ bi: String(value) });
  if (typeof value !== "object") return value;
  if (value instanceof Date) return special({ d: value.toJSON() });
  if (value instanceof RegExp) return special({ r: { p: value.source, f: value.flags } });
  if (value instanceof Error) return special({ e: { n: value.name, m: value.message, s: value.stack } });
  if (value instanceof ArrayBuffer) return special({ ab: { b: base64(value) } });
  const kind = ARRAY_KINDS.find(([, type]) => value instanceof type);
  if (kind) return special({ ta: { k: kind[0], b: base64(value.buffer, value.byteOffset, value.byteLength) } });
  if (walk.seen.has(value)) return special({ ref: walk.seen.get(value) });
  walk.seen.set(value, walk.seen.size + 1);
  const each = (/** @type {unknown} */ item) => encode(item, walk);
  if (Array.isArray(value)) return ["a", ...Array.from(value, each)];
  if (value instanceof Set) return special(["s", ...Array.from(value, each)]);
  if (value instanceof Map) return special(["m", ...[...value].flat().map(each)]);
  if (Object.getPrototypeOf(value) !== Object.prototype) throw new TypeError("not plain data");
  return ["o", ...Object.entries(value).flatMap(([key, item]) => [key, each(item)])];
}

/**
 * @param {any} encoded
 * @param {unknown[]} seen the containers so far, in order
 * @returns {any}
 */
function decode(encoded, seen) {
  if (typeof encoded !== "object" || encoded === null) return encoded;
  // Earlier releases of Playwright write containers as objects.
  if ("a" in encoded) return decode(["a", ...encoded.a], seen);
  if ("o" in encoded) return decode(["o", ...encoded.o.flatMap((/** @type {any} */ { k, v }) => [k, v])], seen);
  if (Array.isArray(encoded)) return decodeContainer(encoded, seen);
  const bytes = (/** @type {string} */ base64) => /** @type {any} */ (Uint8Array).fromBase64(base64).buffer;
  if ("ref" in encoded) return seen[encoded.ref - 1];
  if ("v" in encoded) return CONSTANTS.find(([name]) => name === encoded.v)?.[1];
  if ("bi" in encoded) return BigInt(encoded.bi);
  if ("d" in encoded) return new Date(encoded.d ?? NaN);
  if ("r" in encoded) return new RegExp(encoded.r.p, encoded.r.f);
  if ("e" in encoded) return Object.assign(new Error(encoded.e.m), { name: encoded.e.n, stack: encoded.e.s });
  if ("ab" in encoded) return bytes(encoded.ab.b);
  const type = /** @type {any} */ (ARRAY_KINDS.find(([name]) => name === encoded.ta.k)?.[1]);
  return new type(bytes(encoded.ta.b));
}

/**
 * @param {any[]} encoded its kind, and then its items, or its keys and values in turn
 * @param {unknown[]} seen
 */
function decodeContainer([kind, ...items], seen) {
  /** @type {any} */
  const container = kind === "a" ? [] : kind === "s" ? new Set() : kind === "m" ? new Map() : Object.create(null);
  seen.push(container);
  const values = items.map((item) => decode(item, seen));
  for (const [at, value] of values.entries()) {
    if (kind === "a") container.push(value);
    else if (kind === "s") container.add(value);
    else if (at % 2 && kind === "m") container.set(values[at - 1], value);
    else if (at % 2) container[values[at - 1]] = value;
  }
  return container;
}
