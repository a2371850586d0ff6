include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/ptxsig")

if(SKBUILD)
  # A wheel cannot hold a link.
  install(TARGETS ptxsig EXPORT ptxsigTargets LIBRARY NAMELINK_SKIP)
else()
  install(TARGETS ptxsig EXPORT ptxsigTargets)
endif()
install(TARGETS ptxsig_trace DESTINATION lib/ptxsig)
install(DIRECTORY lib/include/ptxsig TYPE INCLUDE)
install(DIRECTORY schemas DESTINATION "${CMAKE_INSTALL_DATADIR}/ptxsig")
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(PTXSIG_NOTICES)
  install(DIRECTORY "${PTXSIG_NOTICES}/" DESTINATION "${CMAKE_INSTALL_DOCDIR}/licenses")
endif()

if(PTXSIG_BUILD_COMMAND)
  install(TARGETS ptxsig_command EXPORT ptxsigTargets)
  # The command writes its own man page and completion scripts.
  set(generated "${PROJECT_BINARY_DIR}/generated")
  add_custom_command(
    OUTPUT "${generated}/ptxsig.1" "${generated}/ptxsig" "${generated}/_ptxsig" "${generated}/ptxsig.fish"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${generated}"
    COMMAND ptxsig_command man > "${generated}/ptxsig.1"
    COMMAND ptxsig_command completion bash > "${generated}/ptxsig"
    COMMAND ptxsig_command completion zsh > "${generated}/_ptxsig"
    COMMAND ptxsig_command completion fish > "${generated}/ptxsig.fish"
    DEPENDS ptxsig_command VERBATIM)
  add_custom_target(ptxsig_manuals ALL DEPENDS "${generated}/ptxsig.1")
  install(FILES "${generated}/ptxsig.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
  install(FILES "${generated}/ptxsig" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
  install(FILES "${generated}/_ptxsig" DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions")
  install(FILES "${generated}/ptxsig.fish" DESTINATION "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d")
endif()

install(EXPORT ptxsigTargets NAMESPACE ptxsig:: DESTINATION "${package_folder}")
write_basic_package_version_file(ptxsigConfigVersion.cmake COMPATIBILITY SameMajorVersion)
get_target_property(library_type ptxsig TYPE)
configure_file(cmake/ptxsigConfig.cmake.in ptxsigConfig.cmake @ONLY)
install(FILES cmake/ptxsigGate.cmake cmake/ptxsigBindings.cmake "${PROJECT_BINARY_DIR}/ptxsigConfig.cmake"
              "${PROJECT_BINARY_DIR}/ptxsigConfigVersion.cmake"
        DESTINATION "${package_folder}")

if(SKBUILD)
  return()
endif()

# The static library's users link its dependencies themselves, whether or not they pass --static.
set(dependencies "-lzstd -llz4 -ldeflate -lstdc++ -lm -ldl -lpthread")
if(BUILD_SHARED_LIBS)
  set(pc_libs "Libs: -L\${libdir} -lptxsig\nLibs.private: ${dependencies}")
else()
  set(pc_libs "Libs: -L\${libdir} -lptxsig ${dependencies}")
endif()
file(RELATIVE_PATH pc_includedir "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/ptxsig.pc.in ptxsig.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/ptxsig.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "ptxsig maintainers")
  set(CPACK_PACKAGE_DESCRIPTION "Inspects, checks and packs the arguments of CUDA kernels, with no GPU or toolkit.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  if(PTXSIG_NOTICES)
    set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
    string(REPLACE x86_64 amd64 CPACK_DEBIAN_PACKAGE_ARCHITECTURE ${CMAKE_SYSTEM_PROCESSOR})
    string(REPLACE aarch64 arm64 CPACK_DEBIAN_PACKAGE_ARCHITECTURE ${CPACK_DEBIAN_PACKAGE_ARCHITECTURE})
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.28), libgcc-s1 | libgcc1")
  else()
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libzstd-dev, liblz4-dev, libdeflate-dev")
  endif()
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libclang1-19, libclang-common-19-dev")
  include(CPack)
endif()
