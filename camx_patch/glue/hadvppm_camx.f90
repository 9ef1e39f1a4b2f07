!> Everything that CAMx's patched routines use.
module hadvppm_camx
  use hadvppm_camx_call, only: hadvppm_arguments, hadvppm_call, hadvppm_doubles, &
    hadvppm_integers, hadvppm_reals
  use hadvppm_camx_columns, only: hadvppm_camx_diffus, hadvppm_camx_zadvec
  use hadvppm_camx_lines, only: hadvppm_camx_check_line, hadvppm_camx_line
  use hadvppm_camx_offer, only: hadvppm_camx_finish
  use hadvppm_camx_summary, only: hadvppm_camx_summarise
  use hadvppm_camx_sweeps, only: hadvppm_camx_xyadvec
  implicit none
  public
end module hadvppm_camx
