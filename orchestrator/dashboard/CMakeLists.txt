tessera_web_page(tessera_dashboard
  FUNCTION tessera::orchestrator::DashboardAssets ENTRY main.tsx PAGE_AT / /map FILES_AT /dashboard
  FILES ${PROJECT_SOURCE_DIR}/common/web/icon.svg)
