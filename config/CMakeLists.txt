perflab_folder(config
  USES common/command formats/files model
  LINKS re2::re2 tomlplusplus::tomlplusplus)
