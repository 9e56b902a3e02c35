/** The bundler reads these files as text. */
declare module '*.tpl' {
  const text: string;
  export default text;
}
