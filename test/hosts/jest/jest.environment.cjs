const { TestEnvironment } = require("jest-environment-jsdom");

module.exports = class extends TestEnvironment {
  constructor(...args) {
    super(...args);
    this.customExportConditions = ["node"];
    Object.assign(this.global, { TextEncoder, TextDecoder });
  }
};
