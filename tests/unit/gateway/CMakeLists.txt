tessera_test(gateway_shell_test
  SOURCES clients_test.cc lobby_test.cc tickets_test.cc
  LIBRARIES tessera_bots tessera_gateway_admission tessera_gateway_listener tessera_tickets
            OpenSSL::Crypto)
