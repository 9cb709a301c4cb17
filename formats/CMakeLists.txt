perflab_folder(formats/syntax
  USES common/text
  LINKS Boost::headers ICU::uc absl::flat_hash_map absl::time pugixml::pugixml re2::re2
        simdjson::simdjson)
perflab_folder(formats/core USES common/archive formats/syntax LINKS re2::re2)
perflab_folder(formats/profiles USES formats/core LINKS re2::re2)
perflab_folder(formats/readers USES formats/core LINKS absl::flat_hash_set re2::re2)
perflab_folder(formats/harnesses USES formats/readers)
perflab_folder(formats/history USES formats/readers)
perflab_folder(formats/files USES formats/history)
