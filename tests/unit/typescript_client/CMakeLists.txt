tessera_typescript_test(typescript_client_test
  SOURCES records.test.ts view.test.ts core.test.ts clock.test.ts client.test.ts)
