tessera_typescript_test(dashboard_logic_test
  SOURCES camera.test.ts layout.test.ts looks.test.ts painting.test.ts state.test.ts)
