# shellcheck shell=bash
# Makes a FAT image with an EFI GRUB that reads EFI/BOOT/grub.cfg from the disk that holds KERNEL.
esp() { # FILE KIB KERNEL
  printf '%s\n' "search --file --set=root $3" 'configfile /EFI/BOOT/grub.cfg' >early.cfg
  grub-mkimage -O x86_64-efi -p /EFI/BOOT -c early.cfg -o BOOTX64.EFI part_gpt fat iso9660 search configfile normal linux
  mkfs.vfat -C "$1" "$2"
  mmd -i "$1" EFI EFI/BOOT
  mcopy -i "$1" BOOTX64.EFI ::EFI/BOOT
}
