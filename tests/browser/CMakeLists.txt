# One process, so that the suites share a mesh and a browser. They run in this order.
tessera_typescript_test(browser_test
  SOURCES harness/harness.test.ts play/client.test.ts play/page.test.ts
          dashboard/access.test.ts dashboard/map.test.ts dashboard/steering.test.ts)
add_custom_target(browser_test_programs ALL)
add_dependencies(browser_test_programs tessera tessera-gateway tessera-orchestrator tessera-worker)
