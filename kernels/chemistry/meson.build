chemistry_sources = []
chemistry_objects = []
