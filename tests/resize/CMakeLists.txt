tern_add_program(resize-embedder embedder.c)
target_link_libraries(resize-embedder PRIVATE MPI::MPI_C)

add_library(resize_checks STATIC checks.c)
target_link_libraries(resize_checks PUBLIC supervised)

tern_add_test(resize-mask SOURCES test_mask.c LIBRARIES resize_checks campaign_plan
              PROGRAMS run-subject resize-embedder checkpoint-zoo)
tern_add_test(resize-size SOURCES test_size.c LIBRARIES resize_checks PROGRAMS run-subject)
tern_add_test(resize-hosts SOURCES test_hosts.c ../campaign/stores.c
              LIBRARIES resize_checks campaign_plan PROGRAMS run-subject stencil)
tern_add_test(resize-campaign SOURCES test_campaign.c
              LIBRARIES resize_checks campaign_plan PROGRAMS pic stencil mesh amr queens)
tern_add_test(resize-spread SOURCES test_spread.c LIBRARIES tern_objects)
