tessera_test(admin_test SOURCES admin_test.cc LIBRARIES tessera_admin)
