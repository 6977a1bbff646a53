// The card that shows when the wasm cannot. Its Japanese is here too, since the wasm words the rest.

/**
 * @typedef {object} Failure The wasm throws those that are `refused` or `misplaced`.
 * @property {"unloaded" | "refused" | "misplaced" | "crashed"} kind
 * @property {string} message
 * @property {number | null} [line]
 * @property {string} [cause]
 * @property {string | null} [script]
 */

const WORDS = {
  en: {
    unloaded: [
      "Highwater could not load",
      "Its WebAssembly did not arrive or did not start. Check the connection, then reload.",
    ],
    refused: ["This script cannot run", "Correct the line below, then reload."],
    misplaced: ["This playground is not set up right", "Correct its <kafka-playground> element, then reload."],
    crashed: ["Highwater has crashed", "This is a bug in Highwater, not in your cluster. Reload to start again."],
    script: ["The script so far", "Save the script"],
  },
  ja: {
    unloaded: [
      "Highwaterを読み込めませんでした",
      "WebAssemblyを取得または起動できませんでした。接続を確認して、再読み込みしてください。",
    ],
    refused: ["このスクリプトは実行できません", "下に示す行を修正して、再読み込みしてください。"],
    misplaced: [
      "このプレイグラウンドの設定に誤りがあります",
      "<kafka-playground>要素を修正して、再読み込みしてください。",
    ],
    crashed: [
      "Highwaterがクラッシュしました",
      "これはHighwaterのバグで、クラスターの問題ではありません。再読み込みしてやり直してください。",
    ],
    script: ["ここまでのスクリプト", "スクリプトを保存"],
  },
};

/**
 * Whatever a call into the wasm threw. Anything that it did not mean to throw is a crash.
 * @param {unknown} thrown
 * @returns {Failure}
 */
export function asFailure(thrown) {
  const isMeant = typeof thrown === "object" && thrown !== null && "kind" in thrown;
  return isMeant ? /** @type {Failure} */ (thrown) : { kind: "crashed", message: String(thrown) };
}

/**
 * @param {Failure} failure
 * @param {string} script
 * @param {keyof WORDS} language
 */
export function failureCard({ kind, message }, script, language) {
  const [title, advice] = WORDS[language][kind];
  const card = Object.assign(element("div"), { className: "failure", role: "alert", lang: language });
  card.append(element("h2", title), element("p", advice), element("pre", message));
  if (script) {
    const [heading, action] = WORDS[language].script;
    const href = `data:text/plain;charset=utf-8,${encodeURIComponent(script)}`;
    card.append(
      element("h3", heading),
      element("pre", script),
      Object.assign(element("a", action), { href, download: "highwater.hw" }),
    );
  }
  return card;
}

/**
 * @param {string} tag
 * @param {string} [textContent]
 */
function element(tag, textContent = "") {
  return Object.assign(document.createElement(tag), { textContent });
}
