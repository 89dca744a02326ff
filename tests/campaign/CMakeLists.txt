pkg_check_modules(UNWIND_PTRACE REQUIRED IMPORTED_TARGET libunwind-ptrace)

add_library(campaign_plan STATIC plan.c)
target_include_directories(campaign_plan PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(campaign_plan PUBLIC test_support)

add_executable(campaign-job job.c strikes.c stores.c ambush.c)
target_link_libraries(campaign-job PRIVATE campaign_plan supervised PkgConfig::UNWIND_PTRACE)

tern_add_test(campaign SOURCES test_campaign.c LIBRARIES campaign_plan
              PROGRAMS campaign-job pic stencil mesh amr queens)
