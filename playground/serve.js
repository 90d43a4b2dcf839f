// Usage: node serve.js FOLDER PORT

import { serve } from "./server.js";

const [folder = ".", port = ""] = process.argv.slice(2);

try {
  if (!/^\d+$/.test(port) || Number(port) > 65535) throw new Error(`'${port}' is not a port.`);
  const { url } = await serve(folder, Number(port));
  console.log(`\nThe playground is at ${url}\nCtrl-C stops it.`);
} catch (error) {
  const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
  const taken = `port ${port} is taken. Choose another: make playground PLAYGROUND_PORT=${Number(port) + 1}`;
  console.error(`playground: ${code === "EADDRINUSE" ? taken : message}`);
  process.exitCode = 1;
}
