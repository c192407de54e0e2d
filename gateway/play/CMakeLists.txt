tessera_web_page(tessera_play
  FUNCTION tessera::gateway::PlayAssets ENTRY main.tsx PAGE_AT /play
  FILES_AT /play FILES ${PROJECT_SOURCE_DIR}/common/web/icon.svg)
