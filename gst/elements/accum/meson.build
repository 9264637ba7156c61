sources += files(
  'gstaccumcaps.c',
  'gstaccumcycle.c',
  'gstaccumkernel.c',
  'gstaccumproperties.c',
  'gstaccumreport.c',
  'gstaccumthreshold.c',
  'gstaccumulator.c',
  'gstaccumwindow.c',
  'gstclrecordaccum.c',
)
