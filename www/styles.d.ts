/** The build gives a style sheet to JavaScript as its text. */
declare module "*.css" {
  const text: string;
  export default text;
}
