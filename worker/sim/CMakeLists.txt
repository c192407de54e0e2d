# The public headers, which need only the standard library.
add_library(tessera_sdk INTERFACE)
add_library(tessera::sdk ALIAS tessera_sdk)
target_include_directories(tessera_sdk INTERFACE
  ${PROJECT_SOURCE_DIR}/worker/include ${PROJECT_SOURCE_DIR}/common/include)

tessera_library(tessera_simulation
  SOURCES alarms.cc anchors.cc batch_writer.cc boarding.cc container_edits.cc container_ticker.cc contents.cc
          creation.cc crowds.cc preparations.cc crossings.cc decks.cc declarations.cc floor.cc groups.cc layouts.cc
          neighbour_index.cc places.cc portals.cc residents.cc samples.cc save_history.cc sight.cc
          simulation.cc sleepers.cc spawning.cc still_index.cc table.cc tick.cc
          ../mail/clerk.cc ../mail/desk.cc ../mail/inboxes.cc ../mail/mailbox.cc
          ../mail/message_types.cc ../mail/outboxes.cc ../mail/placeless.cc ../mail/post_office.cc ../mail/stand_ins.cc
          ../players/attachment.cc ../players/characters.cc ../players/commands.cc
          ../players/line.cc ../players/players.cc ../players/session_calls.cc
          bulletin.cc records.cc
  PUBLIC tessera_sdk tessera_entities tessera_geometry)
